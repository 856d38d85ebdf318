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
/// A technology's usual name, and its package's, both as [`package_key`] first spells them.
const ALIASES: [(&str, &str); 8] = [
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
