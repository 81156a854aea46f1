import { Graph } from '../support/graph';
import { scenario } from '../support/scenario';

const DOOR = `message Hit(damage: int)

behaviour Blink(period: float = 0.5) {
    every period { print("blink") }
}

machine Door {
    state Shut {
        -> Open after 1
    }

    state Open {
        on enter { print("creak") }
    }

    state Locked {}
}
`;

scenario('states and transitions are edited in the chart', { files: { 'door.vs': DOOR } }, async (code) => {
  const graph = await Graph.alone(code, 'door.vs');
  const holds = (expected: RegExp) => graph.text('door.vs', expected);
  await graph.entry('machine Door').click();
  await graph.head('Open').dblclick();
  await graph.answer('Name of the state', 'Ajar');
  await graph.text('door.vs', DOOR.replaceAll('Open', 'Ajar'));

  await graph.drag(graph.button('Transition from Ajar'), graph.head('Locked'));
  await graph.popup.getByLabel('Choices for On').selectOption('Hit');
  await graph.answer('Priority', '2');
  await holds(/"creak"\) \}\n {8}-> Locked on Hit priority 2\n/);

  await graph.click(graph.stage.getByText('after 1', { exact: true }));
  await graph.drag(graph.button('Target of the arrow'), graph.head('Locked'));
  await holds(/state Shut \{\n {8}-> Locked after 1\n/);
  await graph.drag(graph.box('Start of Door'), graph.head('Ajar'));
  await holds(/initial state Ajar/);

  await graph.click(graph.head('Locked'));
  await graph.press('Space');
  await graph.choose('use Blink');
  await graph.answer('Arguments', 'period: 2.0');
  await holds(/state Locked \{\s*use Blink\(period: 2\.0\)\s*\}/);

  await graph.button('Add to Door').click();
  await graph.choose('transition from any');
  await graph.choose('Shut');
  await graph.answer('After', '9');
  await holds(/any -> Shut after 9/);

  await graph.press('Home');
  const meanwhile = () => graph.frame.getByText('Move into Shut').waitFor();
  await graph.drag(graph.head('Locked'), graph.head('Shut'), { meanwhile });
  await holds(/\n {8}state Locked[^]*-> Shut\.Locked on Hit/);

  await graph.press('Home');
  await graph.drag(graph.button('Transition from Ajar'), await graph.spot(0.9, 0.4));
  await graph.answer('Name of the new state', 'Broken');
  await graph.popup.getByLabel('Open when as a graph').click();
  await graph.shows('when');
  await graph.click(graph.pin('return', 'input'));
  await graph.answer('input', 'count(Hit) > 2');
  await holds(/-> Broken when count\(Hit\) > 2\n/);

  await graph.frame.getByLabel('Breadcrumbs').getByText('Door').click();
  await graph.entry('state Broken').click();
  await graph.frame.getByLabel('Details').getByLabel('Kind').selectOption('final');
  await holds(/final state Broken \{\}/);
  await graph.click(graph.head('Broken'));
  await graph.press('Shift+ArrowRight');
  await holds(/\/\/\^ Broken \d+,\d+/);
  await graph.press('Delete');
  await holds(/^(?![^]*Broken)message/);

  await graph.box('Ajar').getByText('on enter').dblclick();
  await graph.box('print').getByText('"creak"').waitFor();
});
