// The headers of a message.
import { empty, panel, table } from '../ui/widgets.js';

/** @param {{headers: Admin.Header[]}} message */
export function headersPanel({ headers }) {
  return panel(
    'Headers',
    undefined,
    headers.length === 0
      ? empty('It has no headers')
      : table(headers, (header) => header.name, [
          ['Name', (header) => header.name, 'code tight'],
          ['Value', (header) => header.value, 'code prose'],
        ]),
  );
}
