// Lets the soak tell a leak from garbage: SIGUSR2 collects it, and then says how much heap is left.
process.on("SIGUSR2", () => {
  globalThis.gc();
  process.send({ heapBytes: process.memoryUsage().heapUsed });
});
