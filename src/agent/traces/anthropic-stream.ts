// The events of a streamed Anthropic message, put back together as the whole message.
import { fieldsOf, recordsOf, textOf } from "../recording.ts";
import { readMessage } from "./messages.ts";
import type { Fields, TraceFormat } from "./transcript.ts";

const EVENT = /^(message_(start|delta|stop)|content_block_(start|delta|stop)|ping)$/;

export const anthropicStream: TraceFormat = (transcript) => {
  let open: { blocks: Fields[]; byIndex: Map<unknown, Fields>; stop?: unknown } | undefined;

  function close(stopped: boolean): void {
    if (!open) return;
    const content = open.blocks.map(({ json, ...block }) => ({
      ...block,
      input: json || block.input,
    }));
    readMessage({ role: "assistant", content, stop_reason: open.stop }, transcript);
    if (!stopped && !open.stop) {
      transcript.doubt("the stream ends before its message_stop", "incomplete_record");
    }
    open = undefined;
  }

  return {
    read(event) {
      const type = String(event.type);
      if (!EVENT.test(type)) return false;
      transcript.format ??= "anthropic";
      if (type === "message_start" || type === "message_stop") close(type === "message_stop");
      if (type === "ping" || type === "message_stop") return true;
      open ??= { blocks: recordsOf(fieldsOf(event.message).content), byIndex: new Map() };
      const delta = fieldsOf(event.delta);
      if (type === "message_delta") open.stop = delta.stop_reason;
      if (type === "content_block_start") {
        const block = fieldsOf(event.content_block);
        open.blocks.push(block);
        open.byIndex.set(event.index, block);
      }
      if (type === "content_block_delta") {
        const block = open.byIndex.get(event.index);
        if (!block) transcript.doubt("a content block of the stream has no start");
        else if (delta.text) block.text = `${textOf(block.text) ?? ""}${delta.text}`;
        else if (delta.partial_json)
          block.json = `${textOf(block.json) ?? ""}${delta.partial_json}`;
      }
      return true;
    },
    end: () => close(false),
  };
};
