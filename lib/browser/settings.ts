// What the declarations of the web actions need to know, without loading the driver.

export const SESSION_NAME = 'browser';
export const DEFAULT_TIMEOUT_MS = 30_000;
