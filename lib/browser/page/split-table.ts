// To keep its headings in view, a grid may be two tables: one of headings over one of rows.

/** The rows of both, when `table` is either half of such a grid. */
export function rowsWithOtherHalf(table: HTMLTableElement): Element[] {
  const tables = [...(table.getRootNode() as ParentNode).querySelectorAll('table')];
  const at = tables.indexOf(table);
  const [head, body] = isHeadOnly(table) ? [table, tables[at + 1]] : [tables[at - 1], table];
  if (!head || !body || !isHeadOnly(head) || !continues(body, head)) return [...table.rows];
  return [...head.rows, ...[...body.rows].filter((row) => row.parentElement !== body.tHead)];
}

function isHeadOnly(table: HTMLTableElement): boolean {
  return table.tHead !== null && table.tBodies.length === 0;
}

/** Some grids repeat their headings at no height, to give the columns their widths. */
function continues(body: HTMLTableElement, head: HTMLTableElement): boolean {
  const firstRow = body.tBodies[0]?.rows[0];
  const showsHeadings = (body.tHead?.offsetHeight ?? 0) > 2 || !firstRow?.querySelector('td');
  return !showsHeadings && columnCount(firstRow) === columnCount(head.rows[0]);
}

function columnCount(row: HTMLTableRowElement | undefined): number {
  return [...(row?.cells ?? [])].reduce((count, cell) => count + cell.colSpan, 0);
}
