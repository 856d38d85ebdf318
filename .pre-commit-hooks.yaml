# trueup finds the change for itself, removed files included, so it takes no file names and always runs.

# These start the trueup on PATH, and compile nothing. They fail for anyone who has not installed it.
- id: trueup-system
  name: trueup
  description: Stop a commit that makes the repository's docs false.
  entry: trueup hook pre-commit
  language: system
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: "3.2.0"
- id: trueup-system-pre-push
  name: trueup (pre-push)
  description: Stop a push that makes the repository's docs false.
  entry: trueup hook pre-push
  language: system
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: "3.2.0"
- id: trueup-system-post-merge
  name: trueup (post-merge)
  description: Tell what a merge made false.
  entry: trueup hook post-merge
  language: system
  stages: [post-merge]
  pass_filenames: false
  always_run: true
  # It never fails, and the output of a passing hook is otherwise hidden.
  verbose: true
  minimum_pre_commit_version: "3.2.0"
- id: trueup-system-check
  name: trueup (everything)
  description: Report all that is false in the work tree, old findings too.
  entry: trueup check
  language: system
  stages: [manual]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: "3.2.0"

# These compile trueup from this repository, once for each developer.
- id: trueup
  name: trueup
  description: Stop a commit that makes the repository's docs false.
  entry: trueup hook pre-commit
  language: rust
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: "3.2.0"
- id: trueup-pre-push
  name: trueup (pre-push)
  description: Stop a push that makes the repository's docs false.
  entry: trueup hook pre-push
  language: rust
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: "3.2.0"
- id: trueup-post-merge
  name: trueup (post-merge)
  description: Tell what a merge made false.
  entry: trueup hook post-merge
  language: rust
  stages: [post-merge]
  pass_filenames: false
  always_run: true
  # It never fails, and the output of a passing hook is otherwise hidden.
  verbose: true
  minimum_pre_commit_version: "3.2.0"
- id: trueup-check
  name: trueup (everything)
  description: Report all that is false in the work tree, old findings too.
  entry: trueup check
  language: rust
  stages: [manual]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: "3.2.0"
