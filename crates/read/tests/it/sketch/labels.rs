super::cases! { strict: false;
    prose_guards_agree_with_their_negations: r"
        [*] --> A
        A --> B : go [door is open]
        A --> C : go [door is not open]
        B --> A : stop [level >= limit && !busy()]
        C --> A : stop [level < limit]"

    comparisons_that_contradict_each_other_never_hold_together: r"
        [*] --> A
        A --> A : pay [credit > 0]
        A --> A : pay [credit == 0]
        A --> A : pay [credit < 5]
        A --> A : set [mode == Fast]
        A --> A : set [mode == Slow]"

    the_path_of_a_request_starts_no_effect: r"
        [*] --> A
        A --> B : POST /jobs/{id}/start / notify()
        A --> C : POST /jobs/{id}/cancel
        B --> A : DELETE /clear()"

    many_prose_guards_share_one_unknown: r"
        [*] --> A
        A --> A : go [a]
        A --> A : go [b]
        A --> A : go [c]
        A --> A : go [d]
        A --> A : go [e]
        A --> A : go [f]
        A --> A : go [g]
        A --> A : go [h]
        A --> A : go [i]
        A --> B : go [else]"

    several_triggers: r"
        [*] --> A
        A --> B : Down(Ok), Down(Esc)
        B --> C : read()\nwrite()
        C --> A : left, then right
        C --> B : nack
        A --> C : ack/nack"

    a_slash_between_words_of_prose_starts_no_effect: r"
        [*] --> A
        A --> B : card/PIN accepted
        A --> C : card/PIN refused
        B --> A : coin/unlock
        C --> A : try again/reset(all)"

    a_guard_may_follow_the_effect: r"
        [*] --> A
        A --> B : go / start()\n[ready]
        B --> A : stop \n--\n lamp = Off"

    a_comparison_without_brackets_is_a_guard: r"
        ' veristate: var n: 0..2
        [*] --> A
        A --> A : up [n < 2] / n++
        A --> B : n >= 2"

    code_in_the_spellings_of_other_languages: r"
        ' veristate: enum Mode { Off, On }
        ' veristate: var n: 0..3
        ' veristate: var mode: Mode
        [*] --> A
        A --> A : a [self.n <> 3 AND mode = Mode::On] / this->n++; beep();
        A --> A : b [n > 0 & ready()] / n := 0, mode = Mode::On"

    a_value_in_prose_is_any_value: r"
        ' veristate: var n: 0..3
        [*] --> A
        A --> A : poll / n = sensor.read()
        A --> B : go [n > limit]"

    behaviours_in_descriptions: r"
        ' veristate: var n: 0..3
        [*] --> A
        A : entry / n = 0\nexit / stop()
        A : OnEntry/ lamp on
        A : <<exit>> [n > 1] / n = 1
        A : Internal: tick / n = 2
        A : poll / look around
        A : job / defer
        A : invariant n < 3
        A : waits for the operator"

    a_caption_with_a_slash_is_no_transition: r"
        [*] --> A
        A : Idle / Waiting"

    timers_are_read_in_any_spelling: r"
        ' veristate: const PAUSE = 20ms
        [*] --> A
        A --> B : after(5s)
        B --> C : after 1.5 seconds
        C --> D : AFTER (2..3 days), stop
        D --> E : after(2 * PAUSE) / send stop after 1s
        E --> A : after40s
        E : do / wait 1min"

    timers_of_no_known_length_fire_at_any_later_moment: r"
        [*] --> A
        A --> B : after(a while)
        B --> A : after(a while)
        B --> C : at(12:00)
        C --> D : after 3 retries
        D --> E : after(5) / send done after 7
        E --> A : after(5s)
        E --> F : when(too hot)"

    a_timer_with_a_guard_in_prose_is_never_lost: r"
        [*] --> A
        A --> B : after(5s) [ready]
        A --> C : after(5s) [else]"

    else_belongs_to_its_own_timer: r"
        ' veristate: var n: 0..3
        [*] --> A
        A --> A : after(1) [n < 3] / n += 1
        A --> B : after(1) [else]
        A --> C : after(2) [n == 1]"

    a_send_is_code_among_code: r"
        [*] --> A
        A --> B : go / send done
        B --> A : done"

    a_send_is_prose_among_prose: r"
        [*] --> A
        A --> B : SYN / send ACK
        B --> A : ACK / close the socket"

    numbered_labels_are_tried_in_order: r"
        ' veristate: var n: 0..3
        [*] --> A
        A --> B : 2. go [n > 0]
        A --> C : 1. go [n > 1]
        A --> D : go"

    else_on_a_state: r"
        [*] --> A
        A --> B : go [ok]
        A --> C : go [else]
        A --> D : stop [late]"
}
