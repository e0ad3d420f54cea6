#include "dishwasher.h"

constexpr std::int64_t kDryingMs = 20 * 60 * 1000;

void Dishwasher::start() {
    if (state == State::Idle && tap_is_on) state = State::Washing;
}

void Dishwasher::drained() {
    if (state == State::Washing) {
        state = State::Rinsing;
        rinses = 1;
    } else if (state == State::Rinsing && rinses < 2) {
        rinses += 1;
    } else if (state == State::Rinsing) {
        state = State::Drying;
        rinses = 0;
        dried_ms_ = 0;
    }
}

void Dishwasher::open() {
    if (state == State::Idle || state == State::Paused) return;
    interrupted_ = state;
    state = State::Paused;
}

void Dishwasher::close() {
    if (state != State::Paused) return;
    state = interrupted_;
    dried_ms_ = 0;
}

void Dishwasher::tick(std::int64_t ms) {
    dried_ms_ += ms;
    if (state == State::Drying && dried_ms_ >= kDryingMs) state = State::Idle;
}
