// Lets the generated tests drive the dishwasher.

#pragma once

#include "dishwasher.h"

class Adapter : public veristate::Adapter {
public:
    void start() override { washer_ = Dishwasher(); }

    void send(const std::string&, const std::string& signal, const veristate::Names&) override {
        if (signal == "start") washer_.start();
        if (signal == "drained") washer_.drained();
        if (signal == "open") washer_.open();
        if (signal == "close") washer_.close();
    }

    veristate::Names active() override {
        const char* names[] = {"Idle", "Washing", "Rinsing", "Drying", "Paused"};
        return {names[static_cast<int>(washer_.state)]};
    }

    veristate::Values variables() override { return {{"rinses", std::to_string(washer_.rinses)}}; }

    void wait(std::int64_t length) override { washer_.tick(length); }

    bool assume(const std::string&, bool value) override {
        washer_.tap_is_on = value;
        return true;
    }

private:
    Dishwasher washer_;
};
