//! A chain that nothing starts may run on into one that is started. In `loose` that takes a `goto`; written after the
//! right `return`, it takes none.

use super::{Plan, structure};
use crate::graph::{Exit, FlowGraph, Mark, NodeId};

/// How many nodes may be planned in all, in the search for such places. Each try plans the whole body.
const BUDGET: usize = 200_000;

/// Plans the body, moving each unstarted chain to wherever it saves a jump.
pub fn plan(graph: &FlowGraph) -> Plan {
    let mut best = structure::plan(graph);
    let first_nodes =
        best.outline.windows(3).filter(|marks| marks[0] == Mark::Loose).filter_map(|marks| marks[2].node());
    let mut chains: Vec<NodeId> = first_nodes.filter(|&node| graph[node].executed).collect();
    if chains.is_empty() || best.jumps() == 0 {
        return best;
    }
    // A place is tried by giving its node an exit, which only the planner sees.
    let (mut trial, mut tries) = (graph.clone(), BUDGET / graph.nodes.len());
    let mut ends: Vec<NodeId> = graph.ids().filter(|&id| graph[id].executed && graph[id].exits.is_empty()).collect();
    while best.jumps() > 0 {
        let mut choice = None;
        let pairs = chains.iter().flat_map(|&chain| ends.iter().map(move |&end| (chain, end)));
        for (chain, end) in pairs.take(tries) {
            tries -= 1;
            trial.nodes[end.index()].exits.push(Exit { links: [chain].into_iter().collect(), ..Exit::default() });
            let plan = structure::plan(&trial);
            let exit = trial.nodes[end.index()].exits.pop();
            if plan.jumps() < best.jumps() {
                (best, choice) = (plan, Some((chain, end, exit)));
            }
        }
        let Some((chain, end, exit)) = choice else { break };
        trial.nodes[end.index()].exits.extend(exit);
        chains.retain(|&other| other != chain);
        ends.retain(|&other| other != end);
    }
    best
}
