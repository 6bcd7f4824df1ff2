"""Match models that are fitted afresh at a stated interval."""
