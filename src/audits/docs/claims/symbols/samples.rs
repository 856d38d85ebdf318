//! The names that a doc's own sample code defines. They are the sample's throughout the doc.

use rustc_hash::FxHashSet;

use crate::formats::languages::cited::{Citation, CitedAs, CitedSymbol, Qualifier};

#[derive(Default)]
pub struct SampleNames {
    /// Functions with a body, subclasses, and the types that are declared and have a method with a body.
    defined: FxHashSet<String>,
    /// The methods of those types.
    methods: FxHashSet<String>,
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
                Qualifier::Name(owner) if declared_types.contains(owner) => {
                    names.defined.insert(owner.clone());
                    names.methods.insert(symbol.name.clone());
                }
                // A method of a type that the doc does not declare is a quotation.
                Qualifier::Name(_) | Qualifier::Expression => {}
            }
        }
        names
    }

    pub fn has(&self, symbol: &CitedSymbol) -> bool {
        if let Some(owner) = symbol.owner() {
            return self.defined.contains(owner);
        }
        let (name, is_bare) = (&symbol.name, symbol.qualifier == Qualifier::None);
        let calls_a_variable =
            symbol.form == CitedAs::Call && symbol.language.is_some() && self.variables.contains(name);
        self.methods.contains(name) || (is_bare && (self.defined.contains(name) || calls_a_variable))
    }
}
