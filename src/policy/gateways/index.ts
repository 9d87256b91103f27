import { agentcore } from "./agentcore.ts";
import { cedar } from "./cedar.ts";
import { dome } from "./dome.ts";
import { toolhive } from "./toolhive.ts";

/** Every gateway profile, by its name in the config. */
export const gateways = { cedar, dome, toolhive, agentcore };

export type GatewayName = keyof typeof gateways;
