// The failed deliveries of a message, by the destination that made them.
import { tag } from '../ui/dom.js';
import { counted, preciseTime } from '../ui/format.js';
import { badge, empty, panel } from '../ui/widgets.js';

const BUILD_DIGITS = 10;

/**
 * @param {Admin.Attempt} attempt
 * @param {boolean} isLast
 */
function attemptItem(attempt, isLast) {
  return tag(
    'li',
    { 'data-key': attempt.number },
    tag(
      'div',
      'row',
      tag('strong', '', `Attempt ${attempt.number}`),
      badge(attempt.reason),
      tag('span', 'muted grows', preciseTime(attempt.time_ms)),
      attempt.build &&
        tag(
          'span',
          { class: 'muted code', title: attempt.build },
          `build ${attempt.build.slice(0, BUILD_DIGITS)}`,
        ),
    ),
    attempt.path.length > 0 &&
      tag('div', 'code prose', tag('span', 'muted', 'path '), attempt.path.join(' → ')),
    tag('div', 'prose', attempt.error),
    attempt.backtrace &&
      tag(
        'details',
        { open: isLast },
        tag('summary', '', 'Backtrace'),
        tag('pre', '', attempt.backtrace),
      ),
  );
}

/** @param {Admin.Attempt[]} history */
function runsOf(history) {
  /** @type {Admin.Attempt[][]} */
  const runs = [];
  for (const attempt of history) {
    const run = runs.at(-1);
    if (run?.[0].destination === attempt.destination) run.push(attempt);
    else runs.push([attempt]);
  }
  return runs;
}

/** @param {{history: Admin.Attempt[], attempts: string}} message */
export function attemptsPanel({ history, attempts }) {
  const kept = history.length < Number(attempts) ? `, of which ${history.length} are kept` : '';
  const runs = runsOf(history).map((run) =>
    tag(
      'div',
      'hop',
      tag('h3', '', 'From ', tag('span', 'code', run[0].destination)),
      tag(
        'ol',
        'attempts',
        run.map((attempt) => attemptItem(attempt, attempt === history.at(-1))),
      ),
    ),
  );
  return panel(
    'Attempts',
    tag('span', 'muted', counted(attempts, 'attempt') + kept),
    runs.length > 0 ? runs : empty('It was never delivered'),
  );
}
