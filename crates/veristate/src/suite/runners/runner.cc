// Tests that `veristate tests` made from a model. Make them again when the model changes.
//
// They drive the class `Adapter` of your "adapter.h", which derives from `veristate::Adapter`.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <vector>

namespace veristate {

using Names = std::vector<std::string>;
using Values = std::map<std::string, std::string>;

class Adapter {
public:
    virtual ~Adapter() = default;
    // Starts afresh.
    virtual void start() = 0;
    // Delivers a signal, and returns once the system is at rest.
    virtual void send(const std::string& target, const std::string& signal, const Names& arguments) = 0;
    // The active leaf states, each by any tail of its path.
    virtual Names active() = 0;
    // Values to compare, by any tail of their names, as the model writes them.
    virtual Values variables() { return {}; }
    // Lets time pass.
    virtual void wait(std::int64_t) { FAIL() << "this test lets time pass: give the adapter a `wait`"; }
    // Makes a guard in prose go this way. False if it cannot.
    virtual bool assume(const std::string&, bool) { return false; }
};

}  // namespace veristate

#include "adapter.h"

namespace veristate {
namespace {

using Literals = std::initializer_list<const char*>;
using Pairs = std::initializer_list<std::pair<const char*, const char*>>;

struct Outcome {
    Names active;
    Values variables;
    bool assumed_away;
};

inline Outcome outcome(Literals active, Pairs variables) {
    return {Names(active.begin(), active.end()), Values(variables.begin(), variables.end()), false};
}

// An outcome that is allowed only if the adapter could not do what `assume` asked.
inline Outcome unless_assumed(Literals active, Pairs variables) {
    return {Names(active.begin(), active.end()), Values(variables.begin(), variables.end()), true};
}

bool names(const std::string& path, const std::string& tail) {
    const std::string whole = "." + path, end = "." + tail;
    return whole.size() >= end.size() && std::equal(end.rbegin(), end.rend(), whole.rbegin());
}

template <typename Items, typename Test>
bool any(const Items& items, Test test) {
    return std::any_of(items.begin(), items.end(), test);
}

bool fits(const Outcome& allowed, const Names& active, const Values& variables) {
    bool all = active.size() == allowed.active.size();
    for (const auto& tail : active) {
        all &= any(allowed.active, [&](const auto& path) { return names(path, tail); });
    }
    for (const auto& path : allowed.active) {
        all &= any(active, [&](const auto& tail) { return names(path, tail); });
    }
    for (const auto& found : variables) {
        all &= any(allowed.variables, [&](const auto& wanted) {
            return names(wanted.first, found.first) && wanted.second == found.second;
        });
    }
    return all;
}

class Run {
public:
    void assume(const std::string& condition, bool value) {
        assumed_ &= !over_ && adapter_.assume(condition, value);
    }

    void start() { adapter_.start(); }

    void send(const std::string& target, const std::string& signal, Literals arguments) {
        done_ += ", " + signal;
        if (!over_) adapter_.send(target, signal, Names(arguments.begin(), arguments.end()));
    }

    void wait(std::int64_t length) {
        done_ += ", wait " + std::to_string(length);
        if (!over_) adapter_.wait(length);
    }

    void expect(std::initializer_list<Outcome> outcomes) {
        if (over_) return;
        const Names active = adapter_.active();
        const Values variables = adapter_.variables();
        const auto fitting = std::count_if(outcomes.begin(), outcomes.end(), [&](const Outcome& it) {
            return !(it.assumed_away && assumed_) && fits(it, active, variables);
        });
        assumed_ = true;
        const Outcome& first = *outcomes.begin();
        if (fits(first, active, variables)) {
            is_certain_ &= fitting == 1;
            return;
        }
        over_ = true;
        using testing::PrintToString;
        const std::string message = "after " + done_ + ": expected " + PrintToString(first.active) +
                                    " " + PrintToString(first.variables) + ", and found " +
                                    PrintToString(active) + " " + PrintToString(variables);
        if (fitting > 0) GTEST_SKIP() << "inconclusive: " << message;
        const char* doubt = "; an earlier step may have had another outcome that looks the same: "
                            "have the adapter's `variables()` tell them apart";
        FAIL() << message << (is_certain_ ? "" : doubt);
    }

private:
    ::Adapter own_;
    Adapter& adapter_ = own_;
    std::string done_ = "start";
    // Whether the adapter has done all that `assume` asked for this step.
    bool assumed_ = true;
    // Whether the adapter has shown, at each step so far, which of its outcomes came about.
    bool is_certain_ = true;
    bool over_ = false;
};

}  // namespace
}  // namespace veristate
