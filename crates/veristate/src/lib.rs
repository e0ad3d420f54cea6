//! A model checker for UML state machines.
