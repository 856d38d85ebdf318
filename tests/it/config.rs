use crate::support::TestRepo;

#[test]
fn a_config_past_a_limit_gets_a_short_error_that_names_it() {
    let repo = TestRepo::new();
    for (config, error) in [
        (format!("exclude = [{}]", "1,".repeat(1 << 20)), "trueup.toml: it is over the TOML size limit of 2 MiB"),
        (format!("exclude = ['{}']", "[".repeat(2000)), "trueup.toml:1:11: a pattern is past the limit of 1024 bytes"),
        (format!("exclude = ['{}{}']", "{a,b".repeat(100), "}".repeat(100)), "too deeply nested"),
    ] {
        let ran = repo.write("trueup.toml", config).trueup(&["check"]);
        assert!(ran.exits(2).says(error).stderr.len() < 200);
    }
}

#[test]
fn required_version_is_judged_before_keys_that_a_later_release_may_know() {
    let repo = TestRepo::new();
    let check = |config: &str| repo.write("trueup.toml", config).trueup(&["check"]);
    check("required-version = '>=0.1'\n").exits(0);
    check("later = 1\nrequired-version = '>=999'\n")
        .exits(2)
        .says("trueup.toml:2:20: this repository needs trueup `>=999`");
    check("required-version = 'newest'\n").exits(2).says("`newest` is not a requirement");
    check("required-version = 1\n").exits(2).says("trueup.toml:1:20");
}
