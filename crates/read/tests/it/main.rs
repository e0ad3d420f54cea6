mod entry;
mod outline;
mod random;
mod sketch;
mod text;
mod tools;
