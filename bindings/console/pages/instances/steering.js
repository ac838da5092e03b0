// The buttons for the operations that an instance's state allows.

import { attempt, command } from '../api/client.js';
import { askToConfirm } from '../ui/confirmation.js';
import { tag } from '../ui/dom.js';
import { announce, warn } from '../ui/notice.js';
import { button } from '../ui/widgets.js';
import { keyText } from './names.js';

/** @type {Record<Admin.Steer, {text: string, style?: string}>} */
const BUTTONS = {
  SUSPEND: { text: 'Suspend' },
  RESUME: { text: 'Resume', style: 'primary' },
  RESUME_IN_BREAKPOINT: { text: 'Resume in breakpoint' },
  CONTINUE: { text: 'Continue', style: 'primary' },
  ATTACH: { text: 'Attach' },
  TERMINATE: { text: 'Terminate…' },
};

/**
 * It goes by the id, since the key may have passed to another instance since the page was drawn.
 * @param {Admin.Instance} instance
 * @param {Admin.Steer} operation
 */
function steer({ component, key, id }, operation) {
  return attempt(async () => {
    const { instance } = await command({
      steer_instance: { name: { component, key, id }, operation },
    });
    announce(
      instance.pending
        ? `It will ${instance.pending} when its delivery has ended.`
        : `It is now ${instance.state.replaceAll('_', ' ')}.`,
    );
  }, warn);
}

/**
 * @param {Admin.Instance} instance
 * @param {() => void} onConfirmed
 */
function confirmTermination({ component, key, event }, onConfirmed) {
  const subject = [`The instance of ${component} with the key `, keyText(key)];
  const warning = [
    tag('strong', '', 'It can never be resumed.'),
    ' Its timers are withdrawn.',
    ' Its messages are not delivered, but can be saved for as long as it is tracked.',
    event && ' Its failed event is discarded.',
  ];
  askToConfirm({ action: 'Terminate', subject, warning }, onConfirmed);
}

/**
 * @param {Admin.Instance} instance
 * @param {{onSteered: () => void, onAttach: () => void}} page
 */
export function steeringButtons(instance, { onSteered, onAttach }) {
  /** @param {Admin.Steer} operation */
  function onclick(operation) {
    const carryOut = () => steer(instance, operation).then(onSteered);
    if (operation === 'ATTACH') onAttach();
    else if (operation === 'TERMINATE') confirmTermination(instance, carryOut);
    else carryOut();
  }

  return instance.operations.map((operation) =>
    button(BUTTONS[operation].text, () => onclick(operation), {
      class: BUTTONS[operation].style,
      'data-key': operation,
    }),
  );
}
