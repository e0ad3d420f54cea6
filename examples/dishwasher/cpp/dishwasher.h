// The controller of a dishwasher.

#pragma once

#include <cstdint>

enum class State { Idle, Washing, Rinsing, Drying, Paused };

class Dishwasher {
public:
    State state = State::Idle;
    int rinses = 0;
    bool tap_is_on = false;

    void start();
    void drained();
    void open();
    void close();
    void tick(std::int64_t ms);

private:
    State interrupted_ = State::Washing;
    std::int64_t dried_ms_ = 0;
};
