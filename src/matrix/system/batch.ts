/** Gathers the messages of one turn of the event loop, as a write for each costs more than its hook. */
export function batched<T>(send: (messages: T[]) => void): (message: T) => void {
  const queue: T[] = [];
  return (message) => {
    if (queue.push(message) === 1) setImmediate(() => send(queue.splice(0)));
  };
}
