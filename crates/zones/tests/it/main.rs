mod automaton;
mod divergence;
mod reachability;
mod timetable;
