//! Enough of a GitHub runner for action.yml: its expressions, conditions, variables and files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use saphyr_parser::{Event, Parser};
use serde_json::{Value, json};

use crate::report::{uri, valid_run};
use crate::support::{BINARY, Ran, TestRepo};

pub const SOURCE: &str = env!("CARGO_MANIFEST_DIR");

pub struct Job {
    pub checkout: TestRepo,
    pub event: Value,
    pub variables: BTreeMap<&'static str, String>,
    /// What expressions can read, such as `inputs.scope`.
    pub context: BTreeMap<String, String>,
}

/// The inputs of actions/checkout that make a partial clone.
#[derive(Default)]
pub struct Checkout {
    pub filter: Option<&'static str>,
    pub sparse: Option<&'static str>,
}

pub struct Finished {
    /// The first failing step's status, and the whole log.
    pub ran: Ran,
    pub outputs: BTreeMap<String, String>,
    pub summary: String,
    /// The other actions that were used, each with its inputs.
    pub used: BTreeMap<String, BTreeMap<String, String>>,
}

impl Job {
    /// Fetches one commit of one ref, as actions/checkout does by default.
    pub fn new(origin: &TestRepo, event_name: &str, reference: &str, event: Value) -> Self {
        Self::checked_out_with(&Checkout::default(), origin, event_name, reference, event)
    }

    pub fn checked_out_with(
        how: &Checkout,
        origin: &TestRepo,
        event_name: &str,
        reference: &str,
        event: Value,
    ) -> Self {
        let directory = tempfile::tempdir_in(origin.beside("")).unwrap().keep();
        let checkout = origin.at(directory.join("workspace"));
        origin.git(&["init", "-q", "--template=", checkout.root.to_str().unwrap()]);
        checkout.git(&["remote", "add", "origin", &format!("file://{}", origin.root.display())]);
        let filter = how.filter.map(|filter| format!("--filter={filter}"));
        let filter = Vec::from_iter(filter.as_deref());
        checkout.git(&[&["fetch", "-q", "--no-tags", "--depth=1"], &filter[..], &["origin", reference]].concat());
        if let Some(directory) = how.sparse {
            checkout.git(&["sparse-checkout", "set", directory]);
        }
        checkout.git(&["checkout", "-q", "--detach", "FETCH_HEAD"]);
        std::fs::create_dir(directory.join("temp")).unwrap();
        let beside = |name| directory.join(name).display().to_string();
        let variables = BTreeMap::from([
            ("GITHUB_ACTIONS", "true".to_owned()),
            ("GITHUB_ACTION_PATH", SOURCE.to_owned()),
            ("GITHUB_EVENT_NAME", event_name.to_owned()),
            ("GITHUB_EVENT_PATH", beside("event.json")),
            ("GITHUB_OUTPUT", beside("output")),
            ("GITHUB_REF", reference.to_owned()),
            ("GITHUB_SHA", checkout.head()),
            ("GITHUB_STEP_SUMMARY", beside("summary")),
            ("GITHUB_WORKSPACE", beside("workspace")),
            ("RUNNER_ARCH", "X64".to_owned()),
            ("RUNNER_OS", "Linux".to_owned()),
            ("RUNNER_TEMP", beside("temp")),
        ]);
        Self { checkout, event, variables, context: BTreeMap::new() }.input("binary", BINARY)
    }

    pub fn input(mut self, name: &str, value: &str) -> Self {
        self.context.insert(format!("inputs.{name}"), value.to_owned());
        self
    }

    pub fn variable(mut self, name: &'static str, value: &str) -> Self {
        self.variables.insert(name, value.to_owned());
        self
    }

    pub fn run(&self) -> Finished {
        let action = read_yaml(&Path::new(SOURCE).join("action.yml"));
        let declared = |(name, input)| (format!("inputs.{name}"), text(&Value::clone(input)["default"]).to_owned());
        let mut context = Context(action["inputs"].as_object().unwrap().iter().map(declared).collect());
        for (name, value) in &self.context {
            let known = context.0.insert(name.clone(), value.clone()).is_some();
            assert!(known || !name.starts_with("inputs."), "action.yml has no {name}");
        }
        self.checkout.write("../event.json", self.event.to_string()).write("../summary", "");

        let (mut log, mut used) = (Ran { code: 0, stdout: String::new(), stderr: String::new() }, BTreeMap::new());
        for step in action["runs"]["steps"].as_array().unwrap() {
            if !context.allows(text(&step["if"]), log.code != 0) {
                continue;
            }
            self.checkout.write("../output", "");
            if let Some((name, _)) = text(&step["uses"]).split_once('@') {
                let inputs = context.expand_all(&step["with"]);
                self.stand_in_for(name, &inputs);
                used.insert(name.to_owned(), inputs);
            } else {
                // The steps are portable, so that the tests need no bash.
                let mut shell = self.checkout.command("sh");
                shell.args(["-ec", &format!("exec 2>&1\n{}", context.expand(text(&step["run"])))]);
                let ran = Ran::of(shell.envs(&self.variables).envs(context.expand_all(&step["env"])));
                log.stdout += &ran.stdout;
                log.code = if log.code == 0 { ran.code } else { log.code };
            }
            let id = text(&step["id"]);
            context.0.insert(format!("steps.{id}.outcome"), if log.code == 0 { "success" } else { "failure" }.into());
            for line in self.checkout.read("../output").lines() {
                let (name, value) = line.split_once('=').unwrap();
                context.0.insert(format!("steps.{id}.outputs.{name}"), value.to_owned());
            }
        }
        let output = |(name, output): (&String, &Value)| (name.clone(), context.expand(text(&output["value"])));
        let outputs = action["outputs"].as_object().unwrap().iter().map(output).collect();
        Finished { ran: log, outputs, summary: self.checkout.read("../summary"), used }
    }

    /// The cache keeps one file for each key, across the jobs of a test. Nothing is uploaded.
    fn stand_in_for(&self, action: &str, inputs: &BTreeMap<String, String>) {
        let kept = || self.checkout.beside(&inputs["key"]);
        let copy = |from: PathBuf, to: PathBuf| Ran::of(self.checkout.command("cp").args([from, to])).code == 0;
        match action {
            "actions/cache/restore" if copy(kept(), (&inputs["path"]).into()) => {
                self.checkout.write("../output", "cache-hit=true\n");
            }
            "actions/cache/save" => assert!(copy((&inputs["path"]).into(), kept())),
            _ => {}
        }
    }
}

impl Finished {
    /// The lines of the log that the runner would obey.
    pub fn commands(&self) -> Vec<&str> {
        let mut resume = None;
        let mut obeyed = Vec::new();
        for line in self.ran.stdout.split(['\r', '\n']).map(str::trim_start) {
            if let Some(token) = &resume {
                resume = resume.clone().filter(|_| line != format!("::{token}::"));
            } else if let Some(token) = line.strip_prefix("::stop-commands::") {
                resume = Some(token.to_owned());
            } else if line.starts_with("::") || line.contains("##[") {
                obeyed.push(line);
            }
        }
        assert_eq!(resume, None, "commands were never switched on again");
        obeyed
    }

    /// Where the errors are, as `path:line`.
    pub fn annotated(&self) -> Vec<String> {
        let place =
            |line: &str| Some(line.strip_prefix("::error file=")?.split_once(",endLine")?.0.replace(",line=", ":"));
        self.commands().into_iter().filter_map(place).collect()
    }

    pub fn sarif(&self) -> Value {
        valid_run(&std::fs::read_to_string(&self.outputs["sarif"]).unwrap())
    }

    pub fn files_in_sarif(&self) -> Vec<String> {
        self.sarif()["results"].as_array().unwrap().iter().map(|result| uri(result).to_owned()).collect()
    }

    pub fn upload(&self) -> Option<&BTreeMap<String, String>> {
        self.used.get("github/codeql-action/upload-sarif")
    }
}

struct Context(BTreeMap<String, String>);

impl Context {
    fn value(&self, term: &str) -> &str {
        self.0.get(term.trim()).map_or("", String::as_str)
    }

    fn expand(&self, template: &str) -> String {
        let mut parts = template.split("${{");
        let start = parts.next().unwrap().to_owned();
        parts
            .map(|part| part.split_once("}}").unwrap())
            .fold(start, |done, (term, rest)| done + self.value(term) + rest)
    }

    fn expand_all(&self, mapping: &Value) -> BTreeMap<String, String> {
        mapping.as_object().unwrap().iter().map(|(name, value)| (name.clone(), self.expand(text(value)))).collect()
    }

    fn allows(&self, condition: &str, after_a_failure: bool) -> bool {
        let holds = |test: &str| match test.split_whitespace().collect::<Vec<_>>()[..] {
            [] | ["!cancelled()"] => true,
            [term, "==", literal] => self.value(term) == literal.trim_matches('\''),
            [term, "!=", literal] => self.value(term) != literal.trim_matches('\''),
            _ => panic!("this runner cannot evaluate `{test}`"),
        };
        let tests = condition.trim_start_matches("${{").trim_end_matches("}}");
        (!after_a_failure || tests.contains("!cancelled()")) && tests.split("&&").all(holds)
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Every scalar as a string.
fn read_yaml(path: &Path) -> Value {
    let mut open = vec![Vec::new()];
    for event in Parser::new_from_str(&std::fs::read_to_string(path).unwrap()) {
        let finished = match event.unwrap().0 {
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                open.push(Vec::new());
                continue;
            }
            Event::Scalar(scalar, ..) => json!(scalar),
            Event::SequenceEnd => Value::Array(open.pop().unwrap()),
            Event::MappingEnd => open.pop().unwrap().chunks(2).map(|pair| (text(&pair[0]), pair[1].clone())).collect(),
            _ => continue,
        };
        open.last_mut().unwrap().push(finished);
    }
    open.remove(0).remove(0)
}
