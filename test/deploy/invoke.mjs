// One warm instance of a function: loads a handler, and answers each message with its result.
import { pathToFileURL } from "node:url";

const { handler } = await import(pathToFileURL(process.argv[2]).href);
process.on("disconnect", () => process.exit());
process.on("message", ({ event, timeoutMs }) => {
  const deadline = Date.now() + timeoutMs;
  handler(event, { getRemainingTimeInMillis: () => deadline - Date.now() }).then(
    (result) => process.send({ result }),
    (error) => process.send({ error: error.message }),
  );
});
