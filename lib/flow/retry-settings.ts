export const RETRY_SETTINGS = {
  max_retries: { type: 'integer', minimum: 0, default: 0, help: 'Tries after the first' },
  retry_interval: { type: 'number', minimum: 0, default: 1, help: 'Seconds between tries' },
} as const;

/** Trying these again would repeat sub-steps that have already done their work. */
export const NEVER_RETRIED = ['logic.if', 'logic.loop', 'flow.return'];
