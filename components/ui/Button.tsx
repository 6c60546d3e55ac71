import { cva, type VariantProps } from 'class-variance-authority';
import Link from 'next/link';
import type { ComponentProps } from 'react';
import { cn } from './cn';

export const buttonClass = cva(
  'inline-flex shrink-0 cursor-pointer items-center justify-center gap-1.5 rounded-md border font-medium whitespace-nowrap ' +
    'disabled:cursor-progress aria-disabled:cursor-not-allowed aria-disabled:border-line aria-disabled:bg-sunken aria-disabled:text-muted',
  {
    variants: {
      tone: {
        primary: 'border-accent bg-accent text-on-accent hover:brightness-110',
        plain: 'border-edge bg-surface hover:bg-sunken',
        danger: 'border-edge bg-surface text-bad hover:bg-bad-soft',
        quiet: 'border-transparent text-muted hover:bg-sunken hover:text-ink',
      },
      size: { normal: 'h-8 px-3 text-sm', small: 'h-6.5 px-2 text-xs' },
    },
    defaultVariants: { tone: 'plain', size: 'normal' },
  },
);

export type ButtonLook = VariantProps<typeof buttonClass>;

export function Button({ tone, size, className, ...props }: ComponentProps<'button'> & ButtonLook) {
  return <button type="button" className={cn(buttonClass({ tone, size }), className)} {...props} />;
}

export function ButtonLink({
  tone,
  size,
  className,
  ...props
}: ComponentProps<typeof Link> & ButtonLook) {
  return (
    <Link prefetch={false} className={cn(buttonClass({ tone, size }), className)} {...props} />
  );
}

/** Lists hold hundreds of links, and prefetching each would cost the server a render. */
export function TextLink({ className, ...props }: ComponentProps<typeof Link>) {
  return <Link prefetch={false} className={cn('link', className)} {...props} />;
}
