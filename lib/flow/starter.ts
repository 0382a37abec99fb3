import { KINENIX_VERSION } from '../core/package.ts';

/** The files of a new bundle, by relative path. It runs offline, and without a browser. */
export function starterFiles(name: string): Record<string, string> {
  return {
    'flow.md': `# ${name}\n${FLOW}`,
    'config/config.yaml': CONFIG,
    'input/orders.csv': ORDERS,
    '.env': DOTENV,
    '.gitignore': '.env\nlogs/\noutput/\n',
  };
}

const FLOW = `> Description: Adds tax to each order and saves the totals.
> Version: 1.0.0
> Requires: kinenix>=${KINENIX_VERSION}

## Variables
- \`totals\`: []

## Steps

### 1. Read Orders (\`csv.read\`)
- **file_path:** ./input/orders.csv
- **output_var:** orders

### 2. Each Order (\`logic.loop\`)
- **items:** \${orders}
- **item_var:** order
- **item_label:** \${order.id} \${order.customer}
- **Sub-steps:**
  - Add Tax (\`logic.append\`):
    - **target:** totals
    - **item:** {"id": "\${order.id}", "total": "\${round(order.amount * (1 + config.tax_rate), 2)}"}
    - **on_error:** next_item

### 3. Save Totals (\`csv.write\`)
- **file_path:** ./output/totals.csv
- **data:** \${totals}

## On Error

### 1. Leave a Note (\`file.write_text\`)
- **path:** ./output/error.txt
- **content:** \${error.step_name} failed: \${error.message}
`;

const CONFIG = `# The flow reads this as \${config.tax_rate}.
tax_rate: 0.07

# Logs and screenshots older than this are removed.
keep_logs: 90d
`;

const ORDERS = `id,customer,amount
A-1,Lotus Cafe,1200
A-2,Harbour Books,349.50
A-3,Green Grocer,80
`;

const DOTENV = `# Secrets go here, out of version control. The flow reads one as \${env.ERP_PASSWORD}.
# ERP_PASSWORD=
`;
