//! Standard output and error. Colour reaches only a terminal, and a closed pipe is no failure.

use std::io::{ErrorKind, Write};

use anyhow::{Context, Result};

pub fn print(text: &str) -> Result<()> {
    let mut stdout = anstream::stdout().lock();
    // One write for all of it: the stream would otherwise flush at every line and colour change.
    let plain;
    let text = if anstream::AutoStream::choice(&std::io::stdout()) == anstream::ColorChoice::Never {
        plain = without_colour(text);
        &plain
    } else {
        text
    };
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

pub fn print_error(text: &str) {
    // There is nowhere left to report a failure to.
    let _ = anstream::stderr().write_all(text.as_bytes());
}

pub fn without_colour(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}
