//! The names that a doc's own sample code defines. They are the sample's throughout the doc.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::formats::languages::cited::{Citation, CitedAs, CitedSymbol, Qualifier};

#[derive(Default)]
pub struct SampleNames {
    /// Functions with a body, subclasses, and the types that are declared and have a method with a body.
    defined: FxHashSet<String>,
    /// By name, the types for which a method is given with a body.
    methods: FxHashMap<String, Vec<String>>,
    /// Variables, which may hold a function.
    variables: FxHashSet<String>,
}

impl SampleNames {
    pub fn new(citations: &[&Citation], variables: FxHashSet<String>) -> Self {
        let types = citations.iter().filter(|citation| citation.symbol.form == CitedAs::Type);
        let declared_types: FxHashSet<_> = types.map(|citation| &citation.symbol.name).collect();
        let mut names = Self { variables, ..Self::default() };
        for Citation { symbol, .. } in citations.iter().filter(|citation| citation.has_body) {
            match &symbol.qualifier {
                Qualifier::None => _ = names.defined.insert(symbol.name.clone()),
                Qualifier::Name(owner) => {
                    names.defined.extend(declared_types.get(owner).map(|owner| (*owner).clone()));
                    names.methods.entry(symbol.name.clone()).or_default().push(owner.clone());
                }
                Qualifier::Expression => {}
            }
        }
        names
    }

    pub fn has(&self, symbol: &CitedSymbol) -> bool {
        if let Some(owner) = symbol.owner() {
            let is_its_method =
                self.methods.get(&symbol.name).is_some_and(|owners| owners.iter().any(|one| one == owner));
            return is_its_method || self.defined.contains(owner);
        }
        let (name, is_bare) = (&symbol.name, symbol.qualifier == Qualifier::None);
        let calls_a_variable =
            symbol.form == CitedAs::Call && symbol.language.is_some() && self.variables.contains(name);
        self.methods.contains_key(name) || (is_bare && (self.defined.contains(name) || calls_a_variable))
    }
}
