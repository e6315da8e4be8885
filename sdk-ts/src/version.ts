/** The version of this SDK, and of the agent that it was built with. */
export const VERSION = "0.1.0";
