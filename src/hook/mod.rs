//! Installing hooks, and turning a hook call or a CI event into a scope.

pub mod ci;
