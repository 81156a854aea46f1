//! What the compiler may assume of each helper.

use super::*;
use crate::registry::{Changes, Reach, Thunk};

/// One that is not listed may reach anything, and change it.
pub(crate) fn traits_of(helper: Thunk) -> (Reach, Changes) {
    #[rustfmt::skip]
    const TABLE: &[(Reach, Changes, &[Thunk])] = &[
        (Reach::Own, Changes::Nothing, &[local_time, bad_time, block_progress, spend]),
        (Reach::Own, Changes::Headers, &[add_pick, start_firing, next_pick]),
        (Reach::Own, Changes::Anything, &[mark_time, start_block, next_due]),
        (Reach::InOrder, Changes::Nothing, &[
            new_list, compare_text, character, start_text, continue_text, finish_text, equal, contains, to_any,
            fail_conversion, no_running_machine, behaviour_not_entered, note_moved,
            wait, wait_real, wait_frame, wait_on, start_span, wait_for_span, span_progress, end_span,
        ]),
        (Reach::InOrder, Changes::First, &[append_text, map_entry]),
        (Reach::InOrder, Changes::Headers, &[send, send_to_all, send_to_self, request]),
        (Reach::InOrder, Changes::Anything, &[
            run_handler, resume_due, resume_on, leave_state, finish, next_message, next_own_message, next_request,
            was_exited, near_step_limit, trace_picks, trace_state, trace_transition,
            append_list, map_next, close_gaps,
        ]),
        (Reach::Anything, Changes::Nothing, &[wake]),
        (Reach::Anything, Changes::Headers, &[set_clocks]),
    ];
    let row = TABLE.iter().find(|row| row.2.iter().any(|&listed| std::ptr::fn_addr_eq(listed, helper)));
    row.map_or((Reach::Anything, Changes::Anything), |row| (row.0, row.1))
}
