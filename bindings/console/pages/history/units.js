// Finds the units of work in a trace, and the calls in each. Any observation may be missing, since
// each kind is switched on its own.

// An attempt's time is in whole milliseconds, and is that at which the engine's turn began.
const CLOCK_SLACK_MS = 50;

/**
 * @typedef {object} Call
 * @property {string} component
 * @property {string} operation
 * @property {number} depth
 * @property {string} span
 * @property {number} startUs
 * @property {number} [durationUs] Unknown unless both ends are.
 * @property {string} [outcome] "exit", "fault" or a reason. Unset if no end is recorded.
 * @property {string} [error]
 * @property {Admin.Payload[]} payloads
 */

/** @typedef {{message: string, attempt: string, destination: string, calls: Call[]}} Unit */

/**
 * @param {Unit} unit
 * @param {Admin.Observation} observation
 */
function addCall(unit, { component, operation, depth, span, time_us: time }) {
  /** @type {Call} */
  const call = { component, operation, depth, span, startUs: Number(time), payloads: [] };
  unit.calls.push(call);
  return call;
}

/**
 * A crash's failure is written by the engine, which knows neither span nor duration.
 * @param {Unit} unit
 * @param {Admin.Observation} end
 */
function endCall(unit, end) {
  const entered = unit.calls.findLast(
    (call) =>
      !call.outcome &&
      (end.span
        ? call.span === end.span
        : call.component === end.component && call.depth === end.depth),
  );
  const call = entered ?? addCall(unit, end);
  if (end.duration_ns !== '0') call.durationUs = Number(end.duration_ns) / 1000;
  else if (entered) call.durationUs = Math.max(Number(end.time_us) - call.startUs, 0);
  if (!entered) call.startUs -= call.durationUs ?? 0;
  const answer = end.is_fault ? 'fault' : 'exit';
  call.outcome = end.kind === 'FAILURE' ? end.reason : answer;
  call.error = end.error;
  return call;
}

/**
 * A delivery that met an outage costs no attempt, so one number may stand for several units.
 * @param {Unit} unit
 * @param {Admin.Observation} observation
 */
function belongsTo(unit, { kind, depth, span }) {
  if (kind === 'ENTRY' && depth === 1) return false;
  const hasEnded = unit.calls.some((call) => call.depth === 1 && call.outcome);
  return !hasEnded || (!span && depth > 1);
}

/** @param {Admin.Observed[]} observations */
function observedUnits(observations) {
  /** @type {Unit[]} */
  const units = [];
  for (const { observation, payload } of observations) {
    const { message_id: message, attempt, destination } = observation;
    let unit = units.findLast((each) => each.message === message && each.attempt === attempt);
    if (!unit || !belongsTo(unit, observation)) {
      unit = { message, attempt, destination, calls: [] };
      units.push(unit);
    }
    const call =
      observation.kind === 'ENTRY' ? addCall(unit, observation) : endCall(unit, observation);
    if (payload) call.payloads.push(payload);
  }
  return units;
}

/**
 * @param {Admin.Event} event
 * @param {Admin.Attempt} attempt
 * @returns {Unit}
 */
function unitOfAttempt(event, { number, destination, path, time_ms: time, reason, error }) {
  const calls = (path.length > 0 ? path : [event.component]).map((component, index) => ({
    component,
    operation: index === 0 ? event.operation : '',
    depth: index + 1,
    span: '',
    startUs: Number(time) * 1000,
    outcome: reason,
    error,
    payloads: [],
  }));
  return { message: event.id, attempt: number, destination, calls };
}

/** @param {Unit} unit */
export function startOf(unit) {
  return unit.calls[0].startUs;
}

/** @param {Unit} unit */
export function endOf(unit) {
  return Math.max(...unit.calls.map((call) => call.startUs + (call.durationUs ?? 0)));
}

/**
 * An observation counts attempts anew after a resubmission, and the history does not. So an attempt
 * is matched by time: its unit began after the attempt before it had failed.
 * @param {Admin.Event} event
 * @param {Unit[]} observed
 */
function unobservedUnits(event, observed) {
  const unmatched = new Set(observed.filter(({ message }) => message === event.id));
  return event.history.flatMap((attempt, index) => {
    const earliestMs = Number(event.history[index - 1]?.time_ms ?? 0) - CLOCK_SLACK_MS;
    const latestMs = Number(attempt.time_ms) + CLOCK_SLACK_MS;
    const match = [...unmatched].find(
      (unit) =>
        unit.destination === attempt.destination &&
        startOf(unit) >= earliestMs * 1000 &&
        startOf(unit) <= latestMs * 1000,
    );
    if (!match) return unitOfAttempt(event, attempt);
    unmatched.delete(match);
    return [];
  });
}

/**
 * A failed event's attempts stand in for the units that were not observed.
 * @param {Admin.Trace} trace
 */
export function unitsOf({ observations, events }) {
  const observed = observedUnits(observations);
  const units = [...observed, ...events.flatMap((event) => unobservedUnits(event, observed))];
  for (const { calls } of units)
    calls.sort((one, other) => one.startUs - other.startUs || one.depth - other.depth);
  return units.sort((one, other) => startOf(one) - startOf(other));
}
