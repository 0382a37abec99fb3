/** For what may fail with no harm done: its result, or undefined. */
export function unlessThrown<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
