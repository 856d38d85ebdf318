//! Matching the name that a doc gives a technology with its name in a manifest.

/// A package with one of these names is a client, whose version is not the product's.
const SERVICES: &[&str] = &[
    "clickhouse",
    "consul",
    "docker",
    "duckdb",
    "elasticsearch",
    "etcd",
    "graphql",
    "kafka",
    "kubernetes",
    "mariadb",
    "meilisearch",
    "memcached",
    "minio",
    "mongodb",
    "mssql",
    "mysql",
    "nats",
    "neo4j",
    "openapi",
    "opensearch",
    "postgres",
    "postgresql",
    "rabbitmq",
    "redis",
    "sqlite",
    "sqlite3",
    "stripe",
    "terraform",
    "valkey",
];
/// What a project asks its users to have, as opposed to a library that it brings along.
const RUNTIMES: [&str; 13] =
    ["bun", "dotnet", "go", "ios", "java", "macos", "node", "npm", "php", "python", "ruby", "rust", "swift"];
/// A technology's usual name, and its package's, both as [`package_key`] first spells them.
const ALIASES: [(&str, &str); 11] = [
    ("exposdk", "expo"),
    ("sdk", "expo"),
    ("openjdk", "java"),
    ("jdk", "java"),
    ("net", "dotnet"),
    ("netsdk", "dotnet"),
    ("golang", "go"),
    ("playwright", "playwrighttest"),
    ("rubyonrails", "rails"),
    ("sveltekit", "sveltejskit"),
    ("tailwind", "tailwindcss"),
];

/// One spelling for `Next.js` and `next`, or `Angular` and `@angular/core`.
pub fn package_key(name: &str) -> String {
    let name = name.to_lowercase();
    let project = name.strip_suffix("/core").or_else(|| name.strip_suffix("/framework")).unwrap_or(&name);
    let letters: String = project.chars().filter(char::is_ascii_alphanumeric).collect();
    let alias = ALIASES.iter().find(|(usual, _)| *usual == letters).map(|(_, package)| *package);
    alias.unwrap_or(letters.strip_suffix("js").unwrap_or(&letters)).to_owned()
}

pub fn is_a_service(name: &str) -> bool {
    SERVICES.contains(&package_key(name).as_str())
}

pub fn is_a_runtime(key: &str) -> bool {
    RUNTIMES.contains(&key)
}

/// Words of which a doc that names this package has at least one, in some letter case.
pub fn words_for(name: &str) -> Vec<String> {
    let key = package_key(name);
    let mut words = vec![name.to_owned(), format!("{key}js")];
    // The `Multiplatform` of `composeMultiplatform`, and the `native` of `react-native`.
    let last_capital = name.rfind(char::is_uppercase).unwrap_or_default();
    let parts = name[last_capital..].split(|character: char| !character.is_ascii_alphanumeric());
    words.extend(parts.max_by_key(|part| part.len()).map(str::to_owned));
    let usual_names = ALIASES.iter().filter(|(_, package)| *package == key);
    words.extend(usual_names.map(|(usual, _)| (*usual).to_owned()));
    words.push(key);
    words.retain(|word| !word.is_empty());
    words
}
