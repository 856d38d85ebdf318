//! Code that is not parsed. A definition can still move there, so it keeps a name alive.

#[rustfmt::skip]
const NAMES_BY_EXTENSION: [(&str, &str); 35] = [
    ("astro", "Astro"), ("c", "C"), ("cc", "C++"), ("clj", "Clojure"), ("cpp", "C++"), ("cs", "C#"), ("cxx", "C++"),
    ("dart", "Dart"), ("elm", "Elm"), ("erl", "Erlang"), ("ex", "Elixir"), ("exs", "Elixir"), ("fs", "F#"),
    ("groovy", "Groovy"), ("h", "C"), ("hpp", "C++"), ("hs", "Haskell"), ("jl", "Julia"), ("kt", "Kotlin"),
    ("lua", "Lua"), ("m", "Objective-C"), ("ml", "OCaml"), ("mm", "Objective-C"), ("nim", "Nim"), ("php", "PHP"),
    ("pl", "Perl"), ("pm", "Perl"), ("pxd", "Cython"), ("pyx", "Cython"), ("rb", "Ruby"), ("scala", "Scala"),
    ("svelte", "Svelte"), ("swift", "Swift"), ("vue", "Vue"), ("zig", "Zig"),
];
const SCRIPTS_AND_SCHEMAS: [&str; 9] = ["bash", "capnp", "graphql", "kts", "proto", "sh", "sql", "thrift", "wit"];

/// The name of a file's programming language, if that is one that is not parsed.
pub fn language_of(path: &str) -> Option<&'static str> {
    let (_, extension) = path.rsplit_once('.')?;
    NAMES_BY_EXTENSION.iter().find(|(known, _)| *known == extension).map(|(_, name)| *name)
}

pub(super) fn is_code(path: &str) -> bool {
    let Some((_, extension)) = path.rsplit_once('.') else { return false };
    language_of(path).is_some() || SCRIPTS_AND_SCHEMAS.contains(&extension)
}
