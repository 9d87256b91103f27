const read = ["get_orders", "{}"];
const remove = ["fs.delete-file", '{"path":"a"}'];

/** What the scripted model asks for, a call a step, by the case's prompt. */
export const SCRIPTS = {
  careful: [read],
  valid: [read, remove],
  invalid: [read, ["fs.delete-file", '{"path":']],
  unknown: [read, ["drop_all", "{}"]],
  streamed: [read, remove],
  delegated: [read, ["helper", '{"input":"tidy up"}']],
  helper: [["fs.delete-file", '{"path":']],
};
