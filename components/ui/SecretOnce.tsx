'use client';

import { type ReactNode, useState } from 'react';
import { Button } from './Button';
import { CodeBlock } from './layout';
import { Notice } from './Notice';

/** `children` say what it is for. */
export function SecretOnce({
  secret,
  onDone,
  children,
}: {
  secret: string;
  onDone(): void;
  children: ReactNode;
}) {
  const [copied, setCopied] = useState(false);
  const copy = () => navigator.clipboard.writeText(secret).then(() => setCopied(true));
  return (
    <div className="space-y-4">
      <Notice tone="warn">{children}</Notice>
      <div className="select-all">
        <CodeBlock>{secret}</CodeBlock>
      </div>
      <div className="flex gap-2">
        {/* Browsers lend the clipboard only to HTTPS and loopback pages. */}
        {isSecureContext && (
          <Button tone="primary" onClick={copy}>
            {copied ? 'Copied' : 'Copy'}
          </Button>
        )}
        <Button onClick={onDone}>Done</Button>
      </div>
    </div>
  );
}
