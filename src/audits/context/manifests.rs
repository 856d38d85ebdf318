//! The versions that manifests and version files declare.

use anyhow::Result;
use serde_json::Value;

use super::versions::{Bare, Requirement};
use crate::base::repo_path;
use crate::formats::toml::check_size;

pub struct Declared {
    pub name: String,
    pub written: String,
    pub requirement: Requirement,
}

/// Reads a file's text, given its name.
type Reader = fn(&str, &str) -> Result<Vec<Declared>>;

pub fn reader_for(path: &str) -> Option<Reader> {
    Some(match repo_path::file_name(path) {
        "package.json" | "composer.json" => package_json,
        "Cargo.toml" => cargo_toml,
        "rust-toolchain.toml" => rust_toolchain,
        "pyproject.toml" => pyproject_toml,
        "go.mod" => go_mod,
        "Gemfile" => gemfile,
        ".tool-versions" => tool_versions,
        ".nvmrc" | ".node-version" | ".bun-version" | ".python-version" | ".ruby-version" | ".go-version"
        | ".java-version" => version_file,
        name if name.starts_with("requirements") && name.ends_with(".txt") => requirements_txt,
        _ => return None,
    })
}

fn declared(name: &str, written: &str, bare: Bare) -> Option<Declared> {
    let requirement = Requirement::parse(written, bare)?;
    Some(Declared { name: name.to_owned(), written: written.trim().to_owned(), requirement })
}

/// The entries of the maps at these JSON pointers, each a version or a map with one.
fn entries(manifest: &Value, pointers: &[&str], bare: Bare) -> Vec<Declared> {
    let entries = pointers.iter().filter_map(|pointer| manifest.pointer(pointer)?.as_object()).flatten();
    entries.filter_map(|(name, entry)| declared(name, entry.get("version").unwrap_or(entry).as_str()?, bare)).collect()
}

fn setting(manifest: &Value, pointer: &str, name: &str, bare: Bare) -> Option<Declared> {
    declared(name, manifest.pointer(pointer)?.as_str()?, bare)
}

fn parse_toml(source: &str) -> Result<Value> {
    check_size(source).map_err(anyhow::Error::msg)?;
    toml::from_str(source).map_err(|error: toml::de::Error| anyhow::anyhow!("{}", error.message().trim()))
}

fn package_json(_: &str, source: &str) -> Result<Vec<Declared>> {
    let manifest = crate::formats::json::value(source).map_err(anyhow::Error::msg)?;
    let maps = ["/dependencies", "/devDependencies", "/engines", "/volta", "/require", "/require-dev"];
    let mut found = entries(&manifest, &maps, Bare::Prefix);
    let manager = manifest["packageManager"].as_str().and_then(|pin| pin.split('+').next()?.split_once('@'));
    found.extend(manager.and_then(|(name, version)| declared(name, version, Bare::Prefix)));
    Ok(found)
}

fn cargo_toml(_: &str, source: &str) -> Result<Vec<Declared>> {
    let manifest = parse_toml(source)?;
    let maps = ["/dependencies", "/dev-dependencies", "/build-dependencies", "/workspace/dependencies"];
    let mut found = entries(&manifest, &maps, Bare::Compatible);
    let minimums = ["/package/rust-version", "/workspace/package/rust-version"];
    found.extend(minimums.iter().filter_map(|pointer| setting(&manifest, pointer, "rust", Bare::Minimum)));
    Ok(found)
}

fn rust_toolchain(_: &str, source: &str) -> Result<Vec<Declared>> {
    Ok(Vec::from_iter(setting(&parse_toml(source)?, "/toolchain/channel", "rust", Bare::Prefix)))
}

fn pyproject_toml(_: &str, source: &str) -> Result<Vec<Declared>> {
    let manifest = parse_toml(source)?;
    let poetry = ["/tool/poetry/dependencies", "/tool/poetry/group/dev/dependencies"];
    let mut found = entries(&manifest, &poetry, Bare::Prefix);
    found.extend(setting(&manifest, "/project/requires-python", "python", Bare::Prefix));
    let groups = [&manifest["project"]["optional-dependencies"], &manifest["dependency-groups"]];
    let groups = groups.into_iter().filter_map(Value::as_object).flat_map(|groups| groups.values());
    let lists = groups.chain([&manifest["project"]["dependencies"]]).filter_map(Value::as_array);
    found.extend(lists.flatten().filter_map(|entry| python_requirement(entry.as_str()?)));
    Ok(found)
}

fn requirements_txt(_: &str, source: &str) -> Result<Vec<Declared>> {
    Ok(source.lines().filter_map(python_requirement).collect())
}

/// Such as `uvicorn[standard]>=0.30 ; os_name == "posix"`.
fn python_requirement(line: &str) -> Option<Declared> {
    let line = line.split([';', '#', '\\']).next()?;
    let (name, version) = line.split_at(line.find(['=', '>', '<', '~'])?);
    declared(name.split('[').next()?.trim(), version, Bare::Prefix)
}

fn go_mod(_: &str, source: &str) -> Result<Vec<Declared>> {
    let direct = source.lines().filter(|line| !line.contains("// indirect") && !line.contains("=>"));
    let read = |line: &str| match line.trim().trim_start_matches("require ").split_whitespace().collect::<Vec<_>>()[..]
    {
        ["go", version, ..] => declared("go", version, Bare::Minimum),
        [module, version, ..] if module.contains('/') && !module.starts_with("//") => {
            let is_major = |part: &str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
            declared(module.rsplit('/').find(|part| !is_major(part))?, version.split('+').next()?, Bare::Prefix)
        }
        _ => None,
    };
    Ok(direct.filter_map(read).collect())
}

fn gemfile(_: &str, source: &str) -> Result<Vec<Declared>> {
    let read = |line: &str| {
        let mut quoted = line.split(['"', '\'']).skip(1).step_by(2);
        let name = match line.split_whitespace().next()? {
            "gem" => quoted.next()?,
            "ruby" => "ruby",
            _ => return None,
        };
        declared(name, quoted.next()?, Bare::Prefix)
    };
    Ok(source.lines().filter_map(read).collect())
}

fn tool_versions(_: &str, source: &str) -> Result<Vec<Declared>> {
    let read = |line: &str| {
        let mut words = line.split('#').next()?.split_whitespace();
        declared(words.next()?, words.next()?, Bare::Prefix)
    };
    Ok(source.lines().filter_map(read).collect())
}

fn version_file(name: &str, source: &str) -> Result<Vec<Declared>> {
    let tool = name.strip_suffix("-version").map_or("node", |tool| tool.trim_start_matches('.'));
    Ok(source.lines().filter_map(|line| declared(tool, line, Bare::Prefix)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_file_gives_its_versions() {
        let cases = [
            (
                "package.json",
                r#"{"dependencies": {"a": "^1", "b": "file:b"}, "engines": {"node": ">=20"}, "packageManager": "pnpm@9.1.0+sha1.x"}"#,
                "a ^1, node >=20, pnpm 9.1.0",
            ),
            (
                "Cargo.toml",
                "[package]\nrust-version = '1.80'\n[dependencies]\na = { version = '0.7' }\nb.workspace = true\n",
                "a 0.7, rust 1.80",
            ),
            ("rust-toolchain.toml", "[toolchain]\nchannel = 'stable'\n", ""),
            (
                "pyproject.toml",
                "[project]\nrequires-python = '>=3.11'\ndependencies = ['a[x] >=2,<3; os_name == \"nt\"', 'b']\n",
                "python >=3.11, a >=2,<3",
            ),
            ("requirements-dev.txt", "# a==1\r\n-r base.txt\r\nb==2.1 # pinned\r\n", "b ==2.1"),
            (
                "go.mod",
                "module x.io/m\ngo 1.22\nrequire (\n\tx.io/a/v4 v4.1.0\n\tx.io/b v1.0.0 // indirect\n)\nrequire x.io/c v0.2.0\n",
                "go 1.22, a v4.1.0, c v0.2.0",
            ),
            ("Gemfile", "ruby '3.3.0'\ngem \"a\", \"~> 7.1\"\ngem 'b', require: 'c'\n", "ruby 3.3.0, a ~> 7.1"),
            (".tool-versions", "nodejs 22.1.0 # lts\n", "nodejs 22.1.0"),
            (".nvmrc", "v22\n", "node v22"),
            (".python-version", "3.12\n", "python 3.12"),
        ];
        for (name, source, expected) in cases {
            let found = reader_for(name).unwrap()(name, source).unwrap();
            let found: Vec<_> = found.iter().map(|it| format!("{} {}", it.name, it.written)).collect();
            assert_eq!(found.join(", "), expected);
        }
    }
}
