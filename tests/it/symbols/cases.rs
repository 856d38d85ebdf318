//! One edit to one source file, under a doc that is not touched.

use super::findings;
use crate::support::TestRepo;

const DEAD: &str = "docs/dead-symbol";
const SIGNATURE: &str = "docs/signature";
const SILENT: &str = "";

/// The rule that must stop the commit, what the doc says, and the source before and after.
type Case = (&'static str, &'static str, &'static str, &'static str);

/// Runs the cases in one repository. So that they do not meet, `§` stands for a letter or two of each one's own.
#[track_caller]
fn check(ending: &str, cases: &[Case]) {
    let repo = TestRepo::new();
    let own = |text: &str, number: usize| text.replace('§', &format!("q{}", char::from(b'a' + number as u8)));
    for (number, (_, doc, before, _)) in cases.iter().enumerate() {
        repo.write(format!("doc{number:02}.md"), own(doc, number))
            .write(own(&format!("src/mod§.{ending}"), number), own(before, number));
    }
    repo.commit("start");
    for (number, (.., after)) in cases.iter().enumerate() {
        repo.write(own(&format!("src/mod§.{ending}"), number), own(after, number));
    }
    let staged = findings(repo.stage_all(), &["--staged"]);
    for (number, (rule, doc, _, after)) in cases.iter().enumerate() {
        let found: Vec<_> = staged
            .iter()
            .filter(|finding| finding.contains(&format!("doc{number:02}.md")))
            .map(|finding| finding.split(' ').take(2).collect::<Vec<_>>().join(" "))
            .collect();
        assert_eq!(
            found.join(", "),
            if rule.is_empty() { String::new() } else { format!("low {rule}") },
            "{doc}\n{after}"
        );
    }
    assert_eq!(findings(repo.commit("edit").commit("later"), &[]), staged);
}

#[test]
#[rustfmt::skip]
fn rust() {
    check("rs", &[
        (DEAD, "`Db§::open`", "struct Db§; impl Db§ { fn open() {} }", "struct Db§; impl Db§ { fn start() {} } struct B; impl B { fn open() {} }"),
        (DEAD, "`Db§::open()`", "struct Db§; impl Db§ { fn open() {} }", "struct Store§; impl Store§ { fn open() {} }"),
        (DEAD, "`Mode§::Fast`", "enum Mode§ { Fast }", "enum Mode§ { Quick }"),
        (DEAD, "The `open§` function", "fn open§() {}", ""),
        (SIGNATURE, "```rust\nstruct Db§ {\n    pub size: u8,\n}\n```", "struct Db§ { size: u8 }", "struct Db§ { size: u64 }"),
        (SIGNATURE, "```rust\ntrait Db§ {\n    fn get(&self, key: u8);\n}\n```", "trait Db§ { fn get(&self, key: u8); }", "trait Db§ { fn get(&self, id: u8); }"),
        (SIGNATURE, "```rust\nlet db = Db§::new(1);\n```", "struct Db§; impl Db§ { fn new(a: u8) {} }", "struct Db§; impl Db§ { fn new() {} }"),
        (SILENT, "Run `open§` first", "fn open§() {}", ""),
        (SILENT, "`open_§()`", "fn open_§() {}", "fn open_§(a: u8) {}"),
        (SILENT, "`open_§(a)`", "fn open_§(a: u8) {}", "fn inner§(a: u8) {} pub use inner§ as open_§;"),
        (SILENT, "`open_§`", "pub fn open_§() {}", "pub use library::*;"),
        (SILENT, "`open_§`", "fn open_§() {}", "make!(open_§);"),
        (SILENT, "`library::open_§`", "fn open_§() {}", ""),
        (SILENT, "`open_§` was removed.", "fn open_§() {}", ""),
        (SILENT, "`Db§::default()`", "struct Db§; impl Default for Db§ { fn default() {} }", "#[derive(Default)] struct Db§; fn a() { B::default() }"),
        (SILENT, "`Db§::open`", "struct Db§; impl Db§ { fn open() {} }", "struct Db§; trait Open§ { fn open() {} } impl Open§ for Db§ {}"),
        (SILENT, "`fn open_§(path: &Path)`", "fn open_§(path: &Path) {}", "fn open_§<'a>(_path: &'a std::path::Path) {}"),
    ]);
}

#[test]
#[rustfmt::skip]
fn typescript() {
    check("ts", &[
        (DEAD, "`useCart§()`", "export const useCart§ = () => 1", "export const useBasket§ = () => 1"),
        (DEAD, "`Opts§.retries`", "interface Opts§ { retries: number }", "interface Opts§ { attempts: number }"),
        (DEAD, "`Opts§`", "export type Opts§ = {}", "// Opts§ is gone"),
        (SIGNATURE, "```ts\ninterface Opts§ {\n  wait?: number;\n}\n```", "interface Opts§ { wait?: number }", "interface Opts§ { delay?: number }"),
        (SIGNATURE, "```ts\nawait api.fetchAll§(1)\n```", "class A { fetchAll§(a: number) {} }", "class A { fetchAll§(a: number, b: string) {} }"),
        (SIGNATURE, "`new Cart§(id)`", "class Cart§ { constructor(id: string) {} }", "class Cart§ { constructor() {} }"),
        (SIGNATURE, "`copy§(from, to)`", "function copy§(from: A, to: A) {}", "function copy§(to: A, from: A) {}"),
        (SILENT, "`pay§(sum)`", "function pay§(sum: number) {}", "function pay§(total: number, note?: string, tax = 0) {}"),
        (SILENT, "`pay§(sum)`", "function pay§(sum: number) {}", "function pay§(sum: number); function pay§(a: A, b: A); function pay§(a, b) {}"),
        (SILENT, "`pay§(sum)`", "export function pay§(sum: number) {}", "export { pay§ } from 'payments'"),
        (SILENT, "`pay§(sum)`", "export function pay§(sum: number) {}", "export const pay§ = retrying((sum, n) => {})"),
        (SILENT, "```ts\ninterface Opts§ {\n  a: A;\n}\n```", "interface Opts§ { a: A }", "interface Base§ { a: A } interface Opts§ extends Base§ { b: A }"),
        (SILENT, "```ts\nrouter.get§('/', show)\n```", "class Cache { get§(a: A, b: A) {} }", "class Cache { get§(a: A) {} }"),
        (SILENT, "```python\nrun_§(1)\n```", "function run_§(a: A) {}", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn javascript() {
    check("js", &[
        (DEAD, "`Cart§.add()`", "function Cart§() {}\nCart§.prototype.add = function () {}", "function Cart§() {}\nCart§.prototype.put = function () {}"),
        (SIGNATURE, "`pay§(sum)`", "function pay§(sum) {}\nmodule.exports = { pay§ }", "function pay§(sum, card) {}\nmodule.exports = { pay§ }"),
        (SILENT, "`pay§(sum)`", "function pay§(sum) {}", "function pay§(sum, options) { if (!options) return }"),
        (SILENT, "```js\nfunction onDone§(a) { log(a) }\nonDone§(1)\n```", "function other() { function onDone§(a) {} }", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn python() {
    check("py", &[
        (DEAD, "`src.mod§.load§`", "def load§(): pass", "def read§():\n  \"\"\"Not load§ any more.\"\"\""),
        (DEAD, "`src/mod§.py:load_§`", "def load_§(): pass", ""),
        (SIGNATURE, "```python\nAgent§(task='a')\n```", "class Agent§:\n  def __init__(self, task): pass", "class Agent§:\n  def __init__(self, goal): pass"),
        (SIGNATURE, "`def load§(path)`", "def load§(path): pass", "def load§(path, mode='r'): pass"),
        (SILENT, "`load§(path, mode=1)`", "def load§(path, mode): pass", "def load§(path, size=0, **more): pass"),
        (SILENT, "`load_§(path)`", "def load_§(path): pass", "def read(path): pass\nload_§ = read"),
        (SILENT, "The tool `find_§`", "def find_§(): pass", "@tool(name='find_§')\ndef find(): pass"),
        (SILENT, "`Row§.save()`", "class Row§:\n  def save(self): pass", "class A§:\n  def save(self): pass\nclass B§(A§): pass\nclass Row§(B§): pass"),
        (SILENT, "`Row§.save()`", "class Row§(Model):\n  def save(self): super().save()", "class Row§(Model): pass\nRow§().save()"),
    ]);
}

#[test]
#[rustfmt::skip]
fn go() {
    check("go", &[
        (DEAD, "`mod§.Serve§`", "package a\nfunc Serve§() {}", "package a\nfunc Listen§() {}"),
        (DEAD, "`Db§.Close`", "package a\ntype Db§ struct{}\nfunc (d *Db§) Close() {}", "package a\ntype Db§ struct{}\nfunc f() { file.Close() }"),
        (SIGNATURE, "```go\nfunc (d *Db§) Get(key string) error\n```", "package a\ntype Db§ int\nfunc (d *Db§) Get(key string) error {}", "package a\ntype Db§ int\nfunc (d *Db§) Get(ctx C, key string) error {}"),
        (SILENT, "`Dial§(host)`", "package a\nfunc Dial§(host string) {}", "package a\nfunc Dial§(host string, options ...Option) {}"),
        (SILENT, "`Db§.Get`", "package a\ntype Db§ struct{}\nfunc (d Db§) Get() {}", "package a\ntype Db§ struct{ *base§ }\ntype base§ int\nfunc (b base§) Get() {}"),
    ]);
}

#[test]
#[rustfmt::skip]
fn java() {
    check("java", &[
        (DEAD, "`Shop§#buy`", "class Shop§ { void buy() {} }", "class Shop§ { void order() {} }"),
        (SIGNATURE, "`int price§(String item)`", "class A { int price§(String item) {} }", "class A { int price§(Item item) {} }"),
        (SILENT, "`Shop§.buy(item)`", "class Shop§ { void buy(A a) {} }", "class Shop§ { void buy(A a, int n) {} void buy(A a) {} }"),
        (SILENT, "`Shop§.getName§()`", "class Shop§ { String getName§() {} }", "@Getter class Shop§ { String name§; }"),
    ]);
}
