use toml::{Table, Value};

use super::{SyntaxError, TaskFile};

pub fn parse(source: &str) -> Result<TaskFile, SyntaxError> {
    crate::formats::toml::check_size(source)?;
    let manifest = Value::Table(source.parse::<Table>().map_err(|error| crate::formats::toml::syntax_error(&error))?);
    let text = |table: &Value, key: &str| table.get(key).and_then(Value::as_str).map(str::to_owned);
    let binaries = manifest.get("bin").and_then(Value::as_array).into_iter().flatten();
    let holders = [Some(&manifest), manifest.get("workspace")].into_iter().flatten();
    let dependencies = holders
        .flat_map(|holder| {
            ["dependencies", "dev-dependencies", "build-dependencies"].map(|key| holder.get(key)?.as_table())
        })
        .flatten()
        .flatten();
    Ok(TaskFile {
        package: manifest.get("package").and_then(|package| text(package, "name")),
        tasks: binaries
            .filter_map(|binary| Some((text(binary, "name")?, text(binary, "path").unwrap_or_default())))
            .collect(),
        // A path dependency is one of the repository's own crates, which must have a manifest.
        dependencies: dependencies
            .filter(|(_, how)| how.get("path").or(how.get("workspace")).is_none())
            .map(|(name, _)| name.clone())
            .collect(),
        ..TaskFile::default()
    })
}
