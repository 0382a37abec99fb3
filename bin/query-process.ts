// Not a command: lib/hub/query/subprocess.ts starts it for each query that may need stopping.
import { answerJob } from '../lib/hub/query/query-process.ts';

void answerJob(Number(process.argv[2]));
