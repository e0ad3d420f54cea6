super::cases! { strict: false;
    an_arrow_with_no_trigger_is_taken_later: r"
        [*] --> A
        A --> B
        state B {
        [*] --> C
        C --> [*] : done
        }
        B --> A"

    a_prose_guard_on_a_completion_is_asked_again: r"
        [*] --> B
        state B {
        [*] --> C
        C --> [*] : done
        }
        B --> [*] : [all went well]"

    dead_ends_are_meant_where_no_end_is_drawn: r"
        [*] --> A
        A --> B : go"

    dead_ends_beside_a_drawn_end: r"
        [*] --> A
        A --> Stuck : a
        A --> PaymentFailed : b
        A --> [*] : c"

    the_state_that_nothing_enters_is_the_start: r"
        state B
        B --> C : go
        A --> B : go"

    a_grouping_needs_no_start: r"
        [*] --> A
        state Group {
        state B
        state C
        }
        A --> B : go
        B --> C : go"

    a_composite_that_is_entered_needs_a_start: r"
        [*] --> Outer
        state Outer {
        B --> C : go
        C --> B : go
        }"

    several_initial_arrows_are_ways_to_start: r"
        [*] --> A : create
        [*] --> B : [restored]"

    a_fork_into_separate_branches_makes_regions: r"
        state split <<fork>>
        state meet <<join>>
        [*] --> split
        split --> A
        split --> B
        A --> meet : a
        B --> meet : b
        meet --> [*]"

    a_fork_into_shared_states_is_a_choice: r"
        state split <<fork>>
        state meet <<join>>
        [*] --> split
        split --> A : slow
        split --> meet : fast
        A --> meet : a
        meet --> [*]"

    one_prose_branch_of_a_choice_holds: r"
        state c <<choice>>
        [*] --> c
        c --> A : connected
        c --> B : [timed out]"

    yes_and_no_answer_their_own_choice: r"
        state first <<choice>>
        state second <<choice>>
        [*] --> first
        first --> A : true
        first --> second : false
        second --> B : Yes
        second --> C"

    a_loop_of_choices_takes_time: r"
        state c <<choice>>
        [*] --> c
        c --> c : not yet
        c --> [*] : ready"

    an_arrow_to_the_enclosing_state_enters_it_anew: r"
        [*] --> Outer
        state Outer {
        [*] --> A
        A --> B : go
        }
        B --> Outer : restart"

    a_choice_that_nothing_enters_is_left_out: r"
        state c <<choice>>
        [*] --> A
        c --> A : [ready]"

    a_history_with_a_default_is_the_start: r"
        [*] --> Outer
        state Outer {
        [H] --> B
        A --> B : go
        B --> A : go
        }"

    machines_side_by_side_are_ways_to_start: r"
        state Client {
        [*] --> Asking
        }
        state Server {
        [*] --> Listening
        }"

    a_box_for_any_state: r"
        [*] --> A
        A --> B : go
        AnyState --> Off : cut"

    boxes_of_code_generators: r#"
        [*] --> On
        state On {
        state "$parent_alias" as alias
        [*] --> Low
        alias --> High : boost
        onentry : power()
        }"#
}

super::cases! { strict: true;
    strict_holds_a_diagram_to_uml: r"
        state c <<choice>>
        A --> c
        c --> B : Yes
        c --> C : [late] / sigh()"
}
