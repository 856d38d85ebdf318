#[derive(Default)]
pub struct Slot;
