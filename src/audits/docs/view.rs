//! One snapshot, with what the kinds of claim have in common about it.

use std::sync::Arc;

use super::resolver::Resolver;
use crate::audits::kit::Context;
use crate::snapshot::Snapshot;

/// Cheap to clone.
#[derive(Clone)]
pub struct View<'a> {
    pub cx: Context<'a>,
    /// Shared, so that its index of names is built once.
    pub paths: Arc<Resolver<'a>>,
}

impl<'a> View<'a> {
    pub fn new(cx: &Context<'a>) -> Self {
        Self { cx: *cx, paths: Arc::new(Resolver::new(cx.snapshot)) }
    }

    /// Another snapshot, under the same config and with the same past.
    pub fn of_snapshot(&self, snapshot: &'a Snapshot) -> Self {
        Self::new(&Context { snapshot, ..self.cx })
    }
}
