use super::*;
use crate::support::Random;

const PROSE: [&str; 6] =
    ["Plain words.", "Café  au\tlait ñ", "<!-- a comment -->", "**Bold** text  ", "- an item", "> a quote"];
const MENTIONS: [&str; 5] =
    ["Read `@`.", "[the code](@)", "[it](<@> \"title\")", "`@:1` and again `@`", "[line](@#L1)"];

/// A text in one of the forms that people save files in.
fn saved(text: &str, form: usize) -> Vec<u8> {
    match form {
        0 => text.into(),
        1 => text.replace('\n', "\r\n").into(),
        2 => format!("\u{FEFF}{text}").into(),
        3 => format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        4 => format!("\u{FEFF}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_be_bytes).collect(),
        5 => text.chars().map(|character| character as u8).collect(),
        _ => text.trim_end().into(),
    }
}

/// Each doc is built twice, with the old names and with the new, so every byte of the result is known.
#[test]
fn only_the_spans_change_and_a_second_fix_changes_nothing() {
    for seed in 0..14 {
        let mut random = Random(seed);
        let repo = TestRepo::new();
        let name = |random: &mut Random, file| match random.below(3) {
            0 => format!("src/old{file}.ts"),
            _ => format!("{}/n{file}{}.ts", random.pick(&["src", "lib/deep"]), "ew".repeat(random.below(6))),
        };
        let names: Vec<_> = (0..4).map(|file| [format!("src/old{file}.ts"), name(&mut random, file)]).collect();
        names.iter().fold(&repo, |repo, [old, _]| repo.write(old, format!("export const name = '{old}';\n")));
        let docs = ["AGENTS.md", "CLAUDE.md", "GEMINI.md"].map(|doc| {
            let mut texts = [String::new(), String::new()];
            for _ in 0..=random.below(12) {
                let (prose, mention, file) = (random.pick(&PROSE), random.pick(&MENTIONS), random.pick(&names));
                let gap = if prose.starts_with('<') { "\n\n" } else { random.pick(&[" ", "\n\n"]) };
                texts
                    .iter_mut()
                    .zip(file)
                    .for_each(|(text, path)| *text += &format!("{prose}{gap}{}\n\n", mention.replace('@', &path)));
            }
            let form = random.below(7);
            repo.write(doc, saved(&texts[0], form));
            (doc, saved(&texts[1], form))
        });
        repo.commit("start");
        names.iter().filter(|[old, new]| old != new).fold(&repo, |repo, [old, new]| repo.rename(old, new));
        let arguments = random.pick(&[&["fix"][..], &["fix", "--staged"], &["fix", "--since", "HEAD"]]);
        repo.trueup(arguments).exits(0);
        for (doc, expected) in docs {
            let fixed = std::fs::read(repo.path(doc)).unwrap();
            assert_eq!(fixed.escape_ascii().to_string(), expected.escape_ascii().to_string(), "seed {seed}, {doc}");
        }
        let once = State::of(&repo);
        repo.trueup(arguments).exits(0).says("nothing to fix");
        once.still_holds(&repo);
    }
}
