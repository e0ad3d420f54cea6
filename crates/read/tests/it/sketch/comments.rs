super::cases! { strict: false;
    comments_add_to_the_model: r"
        ' veristate: const LIMIT = 2
        ' veristate: signal dial(line: 0..1)
        ' veristate: var tries: 0..LIMIT
        ' veristate: check gives_up: always reachable in Idle
        ' veristate: allow nondeterminism, dead-transition
        ' veristate: deny unhandled-event
        ' veristate: idle Talking
        ' veristate: state Dialling {
        ' veristate:   invariant tries <= LIMIT
        ' veristate: }
        [*] --> Idle
        Idle --> Dialling : dial(line) [line == 0] / tries = 0
        Dialling --> Talking : answer
        Dialling --> [*] : busy"

    an_environment_in_a_comment_keeps_its_signals: r"
        ' veristate: object gate = M
        ' veristate: environment { send coin to gate at most 2 }
        [*] --> Locked
        Locked --> Open : coin
        Open --> Locked : push"

    a_comment_refines_a_drawn_vertex: r"
        ' veristate: junction c
        ' veristate: final Done
        state c <<choice>>
        [*] --> c
        c --> Done"

    a_mistake_in_a_comment_is_an_error: r"
        ' veristate: var tries 0..3
        ' veristate: alow deadlock
        ' veristate: deny
        [*] --> A"

    an_unknown_state_in_a_comment_is_an_error: r"
        ' veristate: idle Nowhere
        [*] --> A"

    an_exact_diagram_has_no_prose: r"
        ' veristate: exact
        ' veristate: signal go
        [*] --> A
        A --> B : go [door is open]"
}
