//! The interface of modules.

use super::bodies::Body;
use super::contact::Contact;
use super::meetings::FarField;
use super::pair::{Neighbourhood, Pair};
use super::particle::Particle;
use super::scope::Scope;
use super::solids::Solid;
use super::surface::Surface;

/// A behaviour, written once over traced values for every back end.
///
/// The hooks run while an effect is compiled, not while it steps. Each describes what happens to one
/// particle, and may be called several times. Read fields through the [`Scope`], so that hosts can
/// change them while the effect runs.
#[expect(unused_variables, reason = "the hooks do nothing by default")]
pub trait Module: 'static {
    /// The `type` that names it in a file.
    fn kind() -> &'static str
    where
        Self: Sized;

    /// Runs once on a new particle, after it has its position and velocity.
    fn birth(&self, scope: &Scope, particle: &mut Particle) {}

    /// Says what moves the particle in a step, through [`Particle::accelerate`], [`Particle::drag`] and
    /// [`Particle::displace`].
    fn force(&self, scope: &Scope, particle: &mut Particle) {}

    /// A surface that particles bounce off. All of a group's are solved together.
    fn surface(&self, scope: &Scope) -> Option<Surface> {
        None
    }

    /// A surface that holds up colliding particles when others press them against it.
    fn wall(&self, scope: &Scope) -> Option<Surface> {
        self.surface(scope)
    }

    /// A zone that is drawn.
    fn solid(&self, scope: &Scope) -> Option<Solid> {
        None
    }

    /// The particles that it needs to know of round each. The group keeps a spatial index for every entry.
    fn neighbourhoods(&self, scope: &Scope) -> Vec<Neighbourhood> {
        Vec::new()
    }

    /// Says what one neighbour adds to a particle's sums, which [`Particle::sum`] then gives to the other hooks.
    fn pair(&self, scope: &Scope, pair: &mut Pair) {}

    /// The gravity that it needs at each particle, which [`Particle::far_field`] then gives to the other hooks.
    fn far_field(&self, scope: &Scope) -> Option<FarField> {
        None
    }

    /// Makes the group's particles solid spheres.
    fn body(&self, scope: &Scope) -> Option<Body> {
        None
    }

    /// Reacts to the step's first contact with the module's own surface.
    fn contact(&self, scope: &Scope, particle: &mut Particle, contact: &Contact) {}

    /// Runs after the particle has moved and bounced.
    fn after(&self, scope: &Scope, particle: &mut Particle) {}

    /// Takes back the last [`Particle::dt`] seconds of whatever the module changes other than through
    /// velocity, so that drawing between steps is smooth. Nothing that it does is stored.
    fn rewind(&self, scope: &Scope, particle: &mut Particle) {}
}
