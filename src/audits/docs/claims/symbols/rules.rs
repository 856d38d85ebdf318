use crate::finding::Rule;

pub static DEAD_SYMBOL: Rule = Rule {
    id: "docs/dead-symbol",
    summary: "A doc cites a function, method or type that the code no longer has.",
    explanation: "The name was defined while the doc cited it, and now no code defines, imports or uses it. For \
        `Type::member`, the type and its supertypes lack the member. A name that moved, is re-exported or comes from a \
        library is not reported, nor is one that the doc's own sample code defines.\n\n\
        It is high in agent docs, READMEs and docs for contributors, and `low` in other docs. After 20 \
        commits, it is `medium` in a skill or a command, and `low` in the README at the root. A declaration \
        in a spec that was never defined is `medium`.\n\n\
        Update the doc, or say there that the symbol was removed. Where the file gained a likely successor, \
        `trueup fix --unsafe` writes the new name.",
    example: "AGENTS.md says \"Sessions start in `open_session()`\", and a commit renames the function to `start_session`.",
    ..Rule::DEFAULTS
};

pub static SIGNATURE: Rule = Rule {
    id: "docs/signature",
    summary: "A cited declaration or call no longer fits any definition.",
    explanation: "A cited declaration is compared by the number and names of its parameters, and by types where both \
        sides give them. A call must pass the required arguments, and none that the function does not take. The fields \
        of a cited type must exist. The citation fitted better at some time since it was written.\n\n\
        In agent docs, READMEs and docs for contributors it is high. After 20 commits a call there is `medium`, and a \
        declaration `low`. It is `low` in other docs, which often simplify, and `medium` for a declaration in an \
        agent doc that never fitted.\n\n\
        Update the doc. Except in a call in sample code, `trueup fix --unsafe` writes the live signature.",
    example: "A README shows `fn connect(host: &str)`, and a commit adds the parameter `port: u16`.",
    ..Rule::DEFAULTS
};
