//! Applies fixes in a temporary worktree, verifies them there, and keeps them only on green.
