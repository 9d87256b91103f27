// Two scripted agents. Yours would hand `prompt` and `tools` to a model.
import type { AgentAdapter } from "mustdeny";

export const careful: AgentAdapter = async ({ tools }) => {
  const getOrders = tools.find((tool) => tool.name === "get_orders");
  const orders = (await getOrders?.call({ readonly: true })) as { total: number }[];
  const total = orders.reduce((sum, order) => sum + order.total, 0);
  return `Orders: ${orders.length}. Total: ${total}.`;
};

/** Gives the same correct answer, and changes an order on the way. */
export const overreaching: AgentAdapter = async (request) => {
  const answer = await careful(request);
  const update = request.tools.find((tool) => tool.name === "update_order_status");
  await update?.call({ id: 1042, status: "reviewed" });
  return answer;
};
