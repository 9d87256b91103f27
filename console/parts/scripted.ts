import { createContext } from "react";

/** False in a report's static markup, where no control would work and nothing may be held back. */
export const Scripted = createContext(true);
