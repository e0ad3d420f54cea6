mod outline;
mod random;
mod text;
mod tools;
