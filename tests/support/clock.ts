/** Sets this process's clock ahead until the end of the scope: `using _later = clockAhead(31_000)`. */
export function clockAhead(ms) {
  const { now } = Date;
  Date.now = () => now() + ms;
  return { [Symbol.dispose]: () => Date.now = now };
}
