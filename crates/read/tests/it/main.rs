mod cases;
mod entry;
mod language;
mod outline;
mod random;
mod sketch;
mod text;
mod tools;
