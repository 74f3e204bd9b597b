import { wasRefused } from '../client.ts'
import { Preferences } from '../parts/preferences.tsx'
import { token } from '../state.ts'
import { t } from '../words.ts'

export function SignIn() {
  return (
    <main class="sign-in">
      <form
        class="card"
        onSubmit={(event) => {
          event.preventDefault()
          wasRefused.set(false)
          token.set(
            String(new FormData(event.currentTarget).get('token'))
              .replace(/.*#token=/, '')
              .trim(),
          )
        }}
      >
        <img src="icon.svg" alt="" width="44" height="44" />
        <h1>Chimein</h1>
        <p class="dim">{t('signInHow')}</p>
        <pre>chimein console</pre>
        <label>
          {t('signInPaste')}
          <input name="token" type="password" autocomplete="off" required />
        </label>
        {wasRefused.value && (
          <p class="banner bad" role="alert">
            {t('refused')}
          </p>
        )}
        <button type="submit" class="primary">
          {t('signIn')}
        </button>
      </form>
      <Preferences />
    </main>
  )
}
